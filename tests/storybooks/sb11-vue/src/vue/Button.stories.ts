import Button from "./Button.vue";

export default {
  title: "Components/Button",
  component: Button,
  // The type has no `gone`.
  argTypes: { variant: { control: "select", options: ["primary", "ghost", "gone"] } },
};

export const Primary = { args: { label: "Save changes", variant: "primary" } };
