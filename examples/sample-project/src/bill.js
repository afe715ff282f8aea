/** The sum of the items, with a tip in percent. */
export function total(items, tipPercent = 0) {
  const sum = items.reduce((cents, item) => cents + item.cents * item.quantity, 0);
  return sum + Math.round((sum * tipPercent) / 100);
}
