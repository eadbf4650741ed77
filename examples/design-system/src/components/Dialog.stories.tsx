import type { Meta, StoryObj } from "@storybook/react-vite";
import { Dialog } from "./Dialog";

const meta = {
  title: "Components/Dialog",
  component: Dialog,
  tags: ["autodocs"],
  args: { open: true, onClose: () => {} },
  // Rendered inline, an open modal would cover the docs page.
  parameters: { docs: { story: { inline: false, height: "280px" } } },
} satisfies Meta<typeof Dialog>;

export default meta;
type Story = StoryObj<typeof meta>;

export const Default: Story = {
  args: { title: "Switch to yearly billing?", children: "The change applies from your next invoice." },
};

export const Destructive: Story = {
  args: {
    title: "Delete this invoice?",
    children: "This cannot be undone.",
    confirmLabel: "Delete invoice",
    destructive: true,
    size: "sm",
  },
};
