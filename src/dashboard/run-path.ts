/** Where a run's page is, on either server. */
export function runPath(project: string, key: string): string {
  return `/projects/${encodeURIComponent(project)}/runs/${encodeURIComponent(key)}`;
}
