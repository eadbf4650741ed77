import type { Meta, StoryObj } from "@storybook/react-vite";
import { Badge } from "./Badge";
import { Button } from "./Button";
import { Card } from "./Card";

const meta = {
  title: "Components/Card",
  component: Card,
  tags: ["autodocs"],
  args: { heading: "Team plan" },
} satisfies Meta<typeof Card>;

export default meta;
type Story = StoryObj<typeof meta>;

export const Outlined: Story = { args: { children: "Ten seats, billed monthly." } };

export const WithFooter: Story = {
  args: { variant: "raised", padding: "lg" },
  render: (args) => (
    <Card {...args} footer={<Button variant="secondary">Change plan</Button>}>
      Ten seats, billed monthly. <Badge tone="success">Active</Badge>
    </Card>
  ),
};
