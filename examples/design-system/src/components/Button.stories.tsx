import type { Meta, StoryObj } from "@storybook/react-vite";
import { Button } from "./Button";

const meta = {
  title: "Components/Button",
  component: Button,
  tags: ["autodocs"],
  args: { children: "Save changes" },
  argTypes: {
    variant: { control: "select", options: ["primary", "secondary", "ghost", "danger"] },
    size: { control: "inline-radio", options: ["sm", "md", "lg"] },
  },
  parameters: {
    design: { type: "figma", url: "https://www.figma.com/design/HarborExampleFileKey00/Harbor?node-id=12-34" },
  },
} satisfies Meta<typeof Button>;

export default meta;
type Story = StoryObj<typeof meta>;

/** The main action of a view. */
export const Primary: Story = { args: { variant: "primary", size: "md" } };

export const Secondary: Story = { args: { ...Primary.args, variant: "secondary", children: "Cancel" } };

export const Ghost: Story = { args: { variant: "ghost", children: "View details" } };

/** For actions that cannot be undone. */
export const Danger: Story = { args: { variant: "danger", children: "Delete invoice" } };

export const Loading: Story = { args: { ...Primary.args, loading: true } };

export const Sizes: Story = {
  name: "All sizes",
  render: (args) => (
    <div style={{ display: "flex", alignItems: "center", gap: "var(--space-3)" }}>
      <Button {...args} size="sm" />
      <Button {...args} size="md" />
      <Button {...args} size="lg" />
    </div>
  ),
};
