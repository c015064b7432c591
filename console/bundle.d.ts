// What scripts/build-console.mjs writes to dist/console.js, which is imported as `#console`.

export interface Asset {
  text: string;
  etag: string;
}

export const page: Asset;
export const script: Asset;
export const style: Asset;
export const icon: Asset;
export const widget: Asset;
export const widgetMarkdown: Asset;
