import type { Meta, StoryObj } from "@storybook/react-vite";
import { Select, type SelectOption } from "./Select";

const currencies: SelectOption[] = [
  { value: "eur", label: "Euro" },
  { value: "usd", label: "US dollar" },
  { value: "jpy", label: "Yen", disabled: true },
];

const meta = { title: "Components/Select", component: Select, tags: ["autodocs"] } satisfies Meta<typeof Select>;

export default meta;
type Story = StoryObj<typeof meta>;

export const Default: Story = { args: { label: "Currency", options: currencies } };

export const Small: Story = { args: { ...Default.args, size: "sm" } };
