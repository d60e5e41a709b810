import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  plugins: [react()],
  // Without VITE_API_URL, the dev server hands /api to a `reviewlab serve` on its usual port.
  server: { proxy: { "/api": "http://127.0.0.1:8000" } },
  build: {
    outDir: "../src/reviewlab/reports/page",
    emptyOutDir: true,
    cssCodeSplit: false,
    modulePreload: false,
    license: { fileName: "licences.md" },
    // `review --format html` inlines index.js and style.css by these names, so index.js must stand alone.
    rolldownOptions: {
      output: {
        entryFileNames: "assets/[name].js",
        // A grammar takes its package's name, and not that of its folder, "dist".
        chunkFileNames: ({ name, moduleIds }) =>
          `assets/${name === "dist" ? moduleIds.at(-1)?.split("/").at(-3) : name}.js`,
        assetFileNames: "assets/[name][extname]",
      },
    },
  },
});
