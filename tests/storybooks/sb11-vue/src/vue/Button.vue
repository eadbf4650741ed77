<script lang="ts">
/** Starts an action. */
export default {};
</script>

<script setup lang="ts">
defineProps<{
  label: string;
  /** How much attention the action asks for. */
  variant?: "primary" | "ghost";
  /** Fills the width of the container. */
  fullWidth?: boolean;
}>();
</script>

<template>
  <button type="button" :class="[variant, { fullWidth }]">{{ label }}</button>
</template>
