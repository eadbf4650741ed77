import { cva } from "class-variance-authority";
import type { ReactNode } from "react";
import { Button } from "./Button";
import "./Alert.css";

const alert = cva("hb-alert", {
  variants: {
    tone: {
      info: "hb-alert--info",
      success: "hb-alert--success",
      warning: "hb-alert--warning",
      danger: "hb-alert--danger",
    },
  },
});

export interface AlertProps {
  /** How serious the message is. Screen readers announce `danger` at once. */
  tone?: "info" | "success" | "warning" | "danger";
  /** The message in a few words. */
  title: string;
  /** Details, and what to do next. */
  children?: ReactNode;
  /** Adds a dismiss button, and is called when it is pressed. */
  onDismiss?: () => void;
}

/** Tells people about something that affects the whole page. */
export function Alert({ tone = "info", title, children, onDismiss }: AlertProps) {
  return (
    <div role={tone === "danger" ? "alert" : "status"} className={alert({ tone })}>
      <div>
        <strong className="hb-alert__title">{title}</strong>
        <div className="hb-alert__body">{children}</div>
      </div>
      {onDismiss && (
        <Button variant="ghost" size="sm" onClick={onDismiss}>
          Dismiss
        </Button>
      )}
    </div>
  );
}
