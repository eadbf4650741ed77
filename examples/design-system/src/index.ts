export { Alert, type AlertProps } from "./components/Alert";
export { Avatar, AvatarShape, type AvatarProps } from "./components/Avatar";
export { Badge, type BadgeProps } from "./components/Badge";
export { Button, type ButtonProps } from "./components/Button";
export { Card, type CardProps } from "./components/Card";
export { Dialog, type DialogProps } from "./components/Dialog";
export { Input, type InputProps } from "./components/Input";
export { Select, type SelectOption, type SelectProps } from "./components/Select";
export { Spinner, type SpinnerProps } from "./components/Spinner";
export { Switch, type SwitchProps } from "./components/Switch";
export { Table, type Column, type TableProps } from "./components/Table";
export {
  Tabs,
  type TabsListProps,
  type TabsPanelProps,
  type TabsProps,
  type TabsTriggerProps,
} from "./components/Tabs";
