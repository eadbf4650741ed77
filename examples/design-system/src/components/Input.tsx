import { cva, cx } from "class-variance-authority";
import { forwardRef, useId, type InputHTMLAttributes } from "react";
import "./field.css";

const control = cva("hb-field__control", {
  variants: { size: { sm: "hb-field__control--sm", md: "hb-field__control--md" } },
});

export interface InputProps extends Omit<InputHTMLAttributes<HTMLInputElement>, "size"> {
  /** Names the field. A placeholder is no substitute. */
  label: string;
  /** Help shown below the field. */
  hint?: string;
  /** Marks the field as invalid and replaces the hint. */
  error?: string;
  /** Height of the field. */
  size?: "sm" | "md";
}

/** A labelled field for one line of text. */
export const Input = forwardRef<HTMLInputElement, InputProps>(function Input(
  { label, hint, error, size = "md", className, ...rest },
  ref,
) {
  const noteId = useId();
  const note = error ?? hint;
  return (
    <div className={cx("hb-field", className)}>
      <label className="hb-field__label">
        {label}
        <input
          ref={ref}
          className={control({ size })}
          aria-invalid={Boolean(error)}
          aria-describedby={note && noteId}
          {...rest}
        />
      </label>
      {note && (
        <span id={noteId} className={error ? "hb-field__error" : "hb-field__hint"}>
          {note}
        </span>
      )}
    </div>
  );
});
