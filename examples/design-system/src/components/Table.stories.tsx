import type { Meta, StoryObj } from "@storybook/react-vite";
import { Badge } from "./Badge";
import { Table, type Column, type TableProps } from "./Table";

interface Invoice {
  id: string;
  paid: boolean;
  total: string;
}

const columns: Column<Invoice>[] = [
  { key: "id", header: "Invoice" },
  {
    key: "paid",
    header: "Status",
    render: ({ paid }) => <Badge tone={paid ? "success" : "warning"}>{paid ? "Paid" : "Due"}</Badge>,
  },
  { key: "total", header: "Total", align: "end" },
];

const invoices: Invoice[] = [
  { id: "INV-1042", paid: false, total: "$240.00" },
  { id: "INV-1041", paid: true, total: "$216.00" },
];

const meta: Meta<TableProps<Invoice>> = { title: "Components/Table", component: Table, tags: ["autodocs"] };

export default meta;
type Story = StoryObj<TableProps<Invoice>>;

export const Default: Story = {
  args: { caption: "Invoices", columns, rows: invoices, rowKey: (invoice) => invoice.id },
};

export const Compact: Story = { args: { ...Default.args, density: "compact" } };
