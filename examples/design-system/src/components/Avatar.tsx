import { cva } from "class-variance-authority";
import "./Avatar.css";

export enum AvatarShape {
  Circle = "circle",
  Square = "square",
}

const avatar = cva("hb-avatar", {
  variants: {
    size: { sm: "hb-avatar--sm", md: "hb-avatar--md", lg: "hb-avatar--lg" },
    shape: { circle: "hb-avatar--circle", square: "hb-avatar--square" },
  },
});

export interface AvatarProps {
  /** Who or what is shown. Its initials stand in for a missing picture. */
  name: string;
  /** URL of the picture. */
  src?: string;
  /** Width and height. */
  size?: "sm" | "md" | "lg";
  /** Circles are for people, squares for teams. */
  shape?: AvatarShape;
}

/** Identifies a person or a team by a picture or initials. */
export function Avatar({ name, src, size = "md", shape = AvatarShape.Circle }: AvatarProps) {
  const initials = name.split(/\s+/, 2).map((word) => word.charAt(0));
  return (
    <span role="img" aria-label={name} className={avatar({ size, shape })}>
      {src ? <img src={src} alt="" /> : initials.join("")}
    </span>
  );
}
