// Replaces `react` and `react-is`. A component is evaluated as in its first render.
export const isValidElement = (value) => typeof value === "object" && value?.$$typeof !== undefined;
export const isValidElementType = (value) => typeof value === "string" || typeof value === "function";
export const useMemo = (compute) => compute();
export const useCallback = (callback) => callback;
export const useState = (initial) => [typeof initial === "function" ? initial() : initial, () => {}];
export const forwardRef = (render) => render;
export const memo = (component) => component;
export default { isValidElement, useMemo, useCallback, useState, forwardRef, memo };
