import { remembered, useLayoutEffect } from "./view.js";

export const theme = remembered("theme", "system");

export function useTheme() {
  const chosen = theme.use();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
  }, [chosen]);
}
