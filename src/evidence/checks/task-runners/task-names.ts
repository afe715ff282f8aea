/** The name of a script or task that runs tests, such as `test`, `test:unit` or `web#e2e-test`. */
export const TEST_TASK = /^(?!-)(.*[:#=,-])?(tests?|coverage)([:,-].*)?$/;

/** The name of a task that only makes what the tests need. */
export const BUILD_TASK = /^(.*#)?(build|compile|codegen|generate)\b/;
