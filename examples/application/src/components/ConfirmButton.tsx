import { Button, type ButtonProps } from "@harbor/ui";

interface ConfirmButtonProps extends Omit<ButtonProps, "onClick"> {
  /** Asked before `onConfirm` is called. */
  question: string;
  onConfirm: () => void;
}

/** A button for an action that cannot be undone. */
export function ConfirmButton({ question, onConfirm, ...rest }: ConfirmButtonProps) {
  return <Button {...rest} onClick={() => confirm(question) && onConfirm()} />;
}
