export { reportDocument } from './report/document.ts';
