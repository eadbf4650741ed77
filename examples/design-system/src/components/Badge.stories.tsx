import type { Meta, StoryObj } from "@storybook/react-vite";
import { Badge, badgeTones } from "./Badge";

const meta = {
  title: "Components/Badge",
  component: Badge,
  tags: ["autodocs"],
  argTypes: { tone: { control: "select", options: Object.keys(badgeTones) } },
} satisfies Meta<typeof Badge>;

export default meta;
type Story = StoryObj<typeof meta>;

export const Neutral: Story = { args: { children: "Draft" } };

export const Success: Story = { args: { tone: "success", dot: true, children: "Paid" } };

export const Danger: Story = { args: { ...Success.args, tone: "danger", children: "Overdue" } };
