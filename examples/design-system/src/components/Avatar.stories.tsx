import type { Meta, StoryObj } from "@storybook/react-vite";
import { Avatar, AvatarShape } from "./Avatar";

const meta = {
  title: "Components/Avatar",
  component: Avatar,
  tags: ["autodocs"],
  argTypes: { shape: { control: "inline-radio", options: Object.values(AvatarShape) } },
} satisfies Meta<typeof Avatar>;

export default meta;
type Story = StoryObj<typeof meta>;

export const Initials: Story = { args: { name: "Account Owner" } };

export const Team: Story = { args: { name: "Platform Team", shape: AvatarShape.Square, size: "lg" } };
