import type { Meta, StoryFn } from "@storybook/react-vite";
import { Alert, type AlertProps } from "./Alert";

export default { title: "Components/Alert", component: Alert, tags: ["autodocs"] } as Meta<typeof Alert>;

const Template: StoryFn<AlertProps> = (args) => <Alert {...args} />;

export const Info = Template.bind({});
Info.args = { title: "Your trial ends soon", children: "Add a payment method to keep your projects." };

export const Warning = Template.bind({});
Warning.args = { ...Info.args, tone: "warning", title: "Your trial ends today" };

export const Dismissible = Template.bind({});
Dismissible.storyName = "With a dismiss button";
Dismissible.args = { tone: "success", title: "Payment received", onDismiss: () => {} };
