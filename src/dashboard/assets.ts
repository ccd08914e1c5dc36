/** `src/dashboard/page/`, bundled. It is filled in when Pawl is built. */
declare const PAWL_SCRIPT: string;
declare const PAWL_STYLE: string;

const HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Pawl</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="page.css">
<script type="module" src="page.js"></script>
<body><noscript>This page needs JavaScript. In a terminal: pawl status</noscript></body>
</html>
`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="7" fill="#157a55"/>
<path d="M6 25v-3l7-5v3l7-8v4l6-9v18z" fill="#fff"/>
</svg>
`;

/** All that is served beside the API. No request names a file on disk. */
export const ASSETS: Record<string, [type: string, text: string]> = {
  '': ['text/html', HTML],
  'icon.svg': ['image/svg+xml', ICON],
  'page.js': ['text/javascript', PAWL_SCRIPT],
  'page.css': ['text/css', PAWL_STYLE],
};
