export { type CsvRows, csvChunks } from './report/csv.ts';
