import { cva } from "class-variance-authority";
import { useEffect, useId, useRef, type ReactNode } from "react";
import { Button } from "./Button";
import "./Dialog.css";

const dialog = cva("hb-dialog", { variants: { size: { sm: "hb-dialog--sm", md: "hb-dialog--md" } } });

export interface DialogProps {
  /** Whether the dialog is shown. */
  open: boolean;
  /** The question that the dialog asks. */
  title: string;
  /** Called on Cancel and on Escape. */
  onClose: () => void;
  /** Called when the confirming button is pressed. */
  onConfirm?: () => void;
  /** Text of the confirming button. */
  confirmLabel?: string;
  /** Marks the action as one that cannot be undone. */
  destructive?: boolean;
  /** Width of the dialog. */
  size?: "sm" | "md";
  /** What confirming will do. */
  children?: ReactNode;
}

/** Interrupts people to confirm an action. */
export function Dialog({
  open,
  title,
  onClose,
  onConfirm,
  confirmLabel = "Confirm",
  destructive = false,
  size = "md",
  children,
}: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();

  // The `open` attribute alone would neither trap focus nor draw the backdrop.
  useEffect(() => {
    if (open) ref.current?.showModal();
    else ref.current?.close();
  }, [open]);

  return (
    <dialog ref={ref} className={dialog({ size })} aria-labelledby={titleId} onCancel={onClose}>
      <h2 id={titleId} className="hb-dialog__title">
        {title}
      </h2>
      {children}
      <footer className="hb-dialog__actions">
        <Button variant="secondary" onClick={onClose}>
          Cancel
        </Button>
        <Button variant={destructive ? "danger" : "primary"} onClick={onConfirm}>
          {confirmLabel}
        </Button>
      </footer>
    </dialog>
  );
}
