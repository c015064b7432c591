import type { RE2JS } from "re2js" with { "resolution-mode": "import" };

export function loadRe2(): typeof RE2JS;
