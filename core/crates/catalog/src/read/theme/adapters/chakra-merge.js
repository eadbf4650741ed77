// Replaces Chakra's deep merge, which would load and copy every recipe. The adapter reads the layers in order.
export const mergeConfigs = (...layers) => ({ layers });
