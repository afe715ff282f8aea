/** Whether it is YYYY-MM-DD, and on the calendar. JavaScript would take 30 February for a day in March. */
export function isRealDay(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}
