// pdfium.wasm: render generated pages of text, of translucent shapes, and of a scaled photo.
import { deflateSync } from 'node:zlib';
import { PDFiumLibrary } from '@hyzyla/pdfium';
import { bench, picture, rng, wasm } from './lib.mjs';

const library = await PDFiumLibrary.init({ wasmBinary: wasm });
const random = rng(9), n = (max) => Math.floor(random() * max), color = () => `${n(10) / 10} ${n(10) / 10} ${n(10) / 10}`;
const repeat = (count, f) => Array.from({ length: count }, (_, i) => f(i)).join('\n');
const stream = (entries, bytes) => `<< ${entries} /Length ${bytes.length} >>\nstream\n${bytes.toString('latin1')}\nendstream`;
const photo = stream('/Subtype /Image /Width 1280 /Height 960 /ColorSpace /DeviceRGB /BitsPerComponent 8 /Filter /FlateDecode', deflateSync(picture(1280, 960, 3)));

function pdf(content) {
  const resources = '/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Times-Roman >> >> /ExtGState << /Half << /ca 0.5 >> >> /XObject << /Photo 5 0 R >>';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << ${resources} >> >>`,
    stream('', Buffer.from(content)),
    photo,
  ];
  let file = '%PDF-1.4\n', table = 'xref\n0 6\n0000000000 65535 f \n';
  objects.forEach((object, i) => {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${i + 1} 0 obj\n${object}\nendobj\n`;
  });
  return Buffer.from(`${file}${table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`, 'latin1');
}
const job = (content) => {
  const file = pdf(content);
  return async () => {
    const document = await library.loadDocument(file), { data } = await document.getPage(0).render({ scale: 2.5, render: 'bitmap' });
    document.destroy();
    return data;
  };
};
await bench({
  text: job(repeat(64, (i) => `BT /F 11 Tf 40 ${810 - 12 * i} Td (${i + 1}. Pack my box with five dozen liquor jugs, and then send ${n(1e6)} more of them by the quickest train.) Tj ET`)),
  shapes: job(`/Half gs\n${repeat(60, () => `${color()} rg ${color()} RG ${n(595)} ${n(842)} m ${repeat(2, () => `${repeat(3, () => `${n(595)} ${n(842)}`)} c`)} b`)}`),
  photo: job('q 520 0 0 390 40 400 cm /Photo Do Q q 240 0 0 180 40 100 cm /Photo Do Q'),
});
