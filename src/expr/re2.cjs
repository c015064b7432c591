// Patterns are compiled synchronously, and only `require` can load a library late without waiting.
exports.loadRe2 = () => require("re2js").RE2JS;
