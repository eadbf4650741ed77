import compactAlgorithm from "./es/theme/themes/compact";
import darkAlgorithm from "./es/theme/themes/dark";
import defaultAlgorithm from "./es/theme/themes/default";
import seed from "./es/theme/themes/seed";
import formatToken from "./es/theme/util/alias";

export const fromProvider = (props) => [props];

// Umi's plugins pass these settings to ConfigProvider and to ProLayout.
export function fromConfig({ antd = {}, layout }) {
  const theme = { ...antd.configProvider?.theme, ...antd.theme };
  const token = { ...antd.configProvider?.theme?.token, ...antd.theme?.token, ...(layout?.colorPrimary && { colorPrimary: layout.colorPrimary }) };
  const algorithm = [theme.algorithm ?? [], antd.compact ? compactAlgorithm : [], antd.dark ? darkAlgorithm : []].flat();
  return [{ ...antd.configProvider, theme: { token, algorithm } }];
}

export const getScheme = ([props]) => ([props?.theme?.algorithm].flat().includes(darkAlgorithm) ? "dark" : "light");
export const getStatedTokens = ([props]) => ({ token: props.theme?.token });

export function getSchemes([props], mode) {
  const statedAlgorithms = mode ? (mode === "dark" ? [darkAlgorithm] : []) : [props?.theme?.algorithm ?? []].flat();
  const algorithms = statedAlgorithms.length > 0 ? statedAlgorithms : [defaultAlgorithm];
  const override = props?.theme?.token;
  const mapToken = algorithms.reduce((previous, derive) => derive({ ...seed, ...override }, previous), undefined);
  return [[mode ?? getScheme([props]), { token: formatToken({ ...mapToken, override }) }]];
}

const INPUTS = ["Cascader", "DatePicker", "Input", "InputNumber", "Select", "TimePicker", "TreeSelect"];
export const getDefaults = ([props = {}]) => [
  ...INPUTS.map((name) => [name, { variant: props.variant, size: props.componentSize }]),
  ["Button", { size: props.componentSize }],
];
