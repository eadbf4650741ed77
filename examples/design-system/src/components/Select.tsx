import { cva, cx } from "class-variance-authority";
import type { SelectHTMLAttributes } from "react";
import "./field.css";

const control = cva("hb-field__control", {
  variants: { size: { sm: "hb-field__control--sm", md: "hb-field__control--md" } },
});

export interface SelectOption {
  value: string;
  label: string;
  disabled?: boolean;
}

export interface SelectProps extends Omit<SelectHTMLAttributes<HTMLSelectElement>, "size" | "children"> {
  /** Names the field. */
  label: string;
  /** The choices, in the order they are shown. */
  options: SelectOption[];
  /** Height of the field. */
  size?: "sm" | "md";
}

/** A labelled field for picking one item from a list. */
export function Select({ label, options, size = "md", className, ...rest }: SelectProps) {
  return (
    <label className={cx("hb-field__label", className)}>
      {label}
      <select className={control({ size })} {...rest}>
        {options.map((option) => (
          <option key={option.value} value={option.value} disabled={option.disabled}>
            {option.label}
          </option>
        ))}
      </select>
    </label>
  );
}
