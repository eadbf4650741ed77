// This page is wrong on purpose: it misuses @harbor/ui, so that the checks have something to find.
// It is neither type checked nor built.
import { Alert, Badge, Button, Card, Input, Switch, Table, Tabs, Tooltip, type Column } from "@harbor/ui";
import { useState } from "react";
import "./billing.css";

interface Invoice {
  id: string;
  paid: boolean;
  total: string;
}

interface BillingProps {
  invoices: Invoice[];
  onSave: () => void;
  onExport: () => void;
  onCancelPlan: () => void;
}

const columns: Column<Invoice>[] = [
  { key: "id", header: "Invoice" },
  {
    key: "paid",
    header: "Status",
    render: ({ paid }) => (paid ? <Badge tone="success">Paid</Badge> : <Badge tone="error">Overdue</Badge>),
  },
  { key: "total", header: "Total", align: "end" },
];

export function Billing({ invoices, onSave, onExport, onCancelPlan }: BillingProps) {
  const [renew, setRenew] = useState(true);

  return (
    <main className="billing">
      <h1 style={{ color: "#0f1826", marginBottom: "16px" }}>Billing</h1>
      <Alert tone="warning" title="Your card expires this month" />

      <Tabs defaultValue="plan">
        <Tabs.List label="Billing">
          <Tabs.Trigger value="plan">Plan</Tabs.Trigger>
          <Tabs.Trigger value="invoices">Invoices</Tabs.Trigger>
        </Tabs.List>

        <Tabs.Panel value="plan">
          <Card heading="Team plan" variant="raised">
            <p className="billing__note">Ten seats, billed monthly.</p>
            <Input type="email" placeholder="Billing email" />
            <Switch label="Renew automatically" checked={renew} onCheckedChange={setRenew} />
            <Button block onClick={onSave}>
              Save changes
            </Button>
            <Tooltip content="You keep access until the end of the month">
              <Button kind="danger" onClick={onCancelPlan}>
                Cancel plan
              </Button>
            </Tooltip>
          </Card>
        </Tabs.Panel>

        <Tabs.Panel value="invoices">
          <Table columns={columns} rows={invoices} rowKey={(invoice) => invoice.id} />
          <button className="billing__export" onClick={onExport}>
            Export as CSV
          </button>
        </Tabs.Panel>
      </Tabs>
    </main>
  );
}
