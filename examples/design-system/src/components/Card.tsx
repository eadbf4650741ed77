import { cva, type VariantProps } from "class-variance-authority";
import type { HTMLAttributes, ReactNode } from "react";
import "./Card.css";

const card = cva("hb-card", {
  variants: {
    /** How the card stands out from the page. */
    variant: { outlined: "hb-card--outlined", raised: "hb-card--raised" },
    /** Space around the content. */
    padding: { none: null, md: "hb-card--md", lg: "hb-card--lg" },
  },
  defaultVariants: { variant: "outlined", padding: "md" },
});

export interface CardProps extends HTMLAttributes<HTMLElement>, VariantProps<typeof card> {
  /** Shown above the content. */
  heading?: string;
  /** Actions shown below the content. */
  footer?: ReactNode;
}

/** Groups the content and actions of one subject. */
export function Card({ variant, padding, heading, footer, className, children, ...rest }: CardProps) {
  return (
    <section className={card({ variant, padding, className })} {...rest}>
      {heading && <h3 className="hb-card__heading">{heading}</h3>}
      <div>{children}</div>
      {footer && <footer className="hb-card__footer">{footer}</footer>}
    </section>
  );
}
