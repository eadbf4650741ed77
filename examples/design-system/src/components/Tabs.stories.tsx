import type { Meta, StoryObj } from "@storybook/react-vite";
import { Tabs } from "./Tabs";

const meta = {
  title: "Components/Tabs",
  component: Tabs,
  subcomponents: { "Tabs.List": Tabs.List, "Tabs.Trigger": Tabs.Trigger, "Tabs.Panel": Tabs.Panel },
  tags: ["autodocs"],
  args: { defaultValue: "plan" },
  render: (args) => (
    <Tabs {...args}>
      <Tabs.List label="Billing">
        <Tabs.Trigger value="plan">Plan</Tabs.Trigger>
        <Tabs.Trigger value="invoices">Invoices</Tabs.Trigger>
      </Tabs.List>
      <Tabs.Panel value="plan">Ten seats, billed monthly.</Tabs.Panel>
      <Tabs.Panel value="invoices">No invoices yet.</Tabs.Panel>
    </Tabs>
  ),
} satisfies Meta<typeof Tabs>;

export default meta;
type Story = StoryObj<typeof meta>;

export const Line: Story = {};

export const Pill: Story = { args: { variant: "pill", defaultValue: "invoices" } };
