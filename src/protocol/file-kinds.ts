const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kts?|scala|groovy|rb|php|cs|fs|swift|c|cc|cpp|cxx|h|hpp|mm?|exs?|erl|hs|ml|lua|dart|zig|sh|pl|sql)$/i;

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|__fixtures__|testdata|e2e|[^/]+\.Tests?)\//;
const TEST_NAME =
  /(^|\/)(conftest\.py|tests?\.[^/.]+|test[_-][^/]+|[^/]+[._-](test|spec)(-d)?\.[^/]+|[^/]*[a-z0-9](Tests?|Spec)\.(java|kt|scala|groovy|cs|php|swift))$/;

export function isCodeFile(path: string): boolean {
  return CODE.test(path);
}

/** By convention alone: tests, and the helpers, fixtures and snapshots that live with them. */
export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path);
}
