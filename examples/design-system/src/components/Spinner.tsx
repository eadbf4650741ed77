import { cva } from "class-variance-authority";
import "./Spinner.css";

const spinner = cva("hb-spinner", {
  variants: { size: { sm: "hb-spinner--sm", md: "hb-spinner--md", lg: "hb-spinner--lg" } },
});

export interface SpinnerProps {
  /** Diameter of the ring. */
  size?: "sm" | "md" | "lg";
  /** What screen readers announce. */
  label?: string;
}

/** Shows that work of unknown length is under way. */
export function Spinner({ size = "md", label = "Loading" }: SpinnerProps) {
  return <span role="status" aria-label={label} className={spinner({ size })} />;
}
