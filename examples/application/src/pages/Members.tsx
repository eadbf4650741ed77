import { Card } from "@harbor/ui";
import { ConfirmButton } from "@/components/ConfirmButton";

export function Members({ names, onRemove }: { names: string[]; onRemove: (name: string) => void }) {
  return names.map((name) => (
    <Card key={name} heading={name}>
      <ConfirmButton variant="danger" question="Remove this member?" onConfirm={() => onRemove(name)}>
        Remove
      </ConfirmButton>
    </Card>
  ));
}
