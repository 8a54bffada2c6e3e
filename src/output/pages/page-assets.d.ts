/** Made from browser/ at build time, by scripts/page-assets.mjs. */
declare module "page-assets" {
  export const script: string;
  export const styles: string;
}
