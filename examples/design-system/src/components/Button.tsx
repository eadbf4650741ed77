import { cva, type VariantProps } from "class-variance-authority";
import { forwardRef, type ButtonHTMLAttributes } from "react";
import { Spinner } from "./Spinner";
import "./Button.css";

const button = cva("hb-button", {
  variants: {
    /** How much attention the action asks for. */
    variant: {
      primary: "hb-button--primary",
      secondary: "hb-button--secondary",
      ghost: "hb-button--ghost",
      danger: "hb-button--danger",
    },
    /** Height and padding. */
    size: { sm: "hb-button--sm", md: "hb-button--md", lg: "hb-button--lg" },
  },
  defaultVariants: { variant: "primary", size: "md" },
});

export interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement>, VariantProps<typeof button> {
  /** Shows a spinner and ignores clicks. */
  loading?: boolean;
  /** Fills the width of the container. */
  fullWidth?: boolean;
  /**
   * Fills the width of the container.
   * @deprecated Use `fullWidth` instead.
   */
  block?: boolean;
}

/** Starts an action, such as saving a form or opening a dialog. */
export const Button = forwardRef<HTMLButtonElement, ButtonProps>(function Button(
  { variant, size, loading = false, fullWidth = false, block, disabled, className, children, ...rest },
  ref,
) {
  return (
    <button
      ref={ref}
      type="button"
      className={button({ variant, size, className: [(fullWidth || block) && "hb-button--full", className] })}
      disabled={disabled || loading}
      aria-busy={loading}
      {...rest}
    >
      {loading && <Spinner size="sm" />}
      {children}
    </button>
  );
});
