import { cva, type VariantProps } from "class-variance-authority";
import type { HTMLAttributes } from "react";
import "./Badge.css";

export const badgeTones = {
  neutral: "hb-badge--neutral",
  info: "hb-badge--info",
  success: "hb-badge--success",
  warning: "hb-badge--warning",
  danger: "hb-badge--danger",
};

const badge = cva("hb-badge", {
  variants: {
    /** The status that the colour conveys. */
    tone: badgeTones,
  },
  defaultVariants: { tone: "neutral" },
});

export interface BadgeProps extends HTMLAttributes<HTMLSpanElement>, VariantProps<typeof badge> {
  /** Puts a dot before the text. */
  dot?: boolean;
}

/** Labels the status of an item in a word or two. */
export function Badge({ tone, dot = false, className, children, ...rest }: BadgeProps) {
  return (
    <span className={badge({ tone, className })} {...rest}>
      {dot && <span className="hb-badge__dot" />}
      {children}
    </span>
  );
}
