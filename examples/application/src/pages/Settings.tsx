// This page is wrong on purpose, so that `check` has something to find.
import { Badge, Card } from "@harbor/ui";
import { ConfirmButton } from "@/components/ConfirmButton";

export function Settings({ onDelete }: { onDelete: () => void }) {
  return (
    <Card heading="Workspace">
      <Badge tone="error">Overdue</Badge>
      <p style={{ color: "#0f1826" }}>Deleting the workspace removes its data.</p>
      <ConfirmButton size="large" onConfirm={onDelete}>
        Delete
      </ConfirmButton>
    </Card>
  );
}
