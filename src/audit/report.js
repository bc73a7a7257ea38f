const search = document.getElementById('search');
const rows = [...document.querySelectorAll('#stops tbody tr')];
const texts = rows.map(row => row.textContent.toLowerCase());
search.addEventListener('input', () => {
  const words = search.value.toLowerCase().split(/\s+/);
  rows.forEach((row, at) => { row.hidden = !words.every(word => texts[at].includes(word)); });
  document.getElementById('shown').textContent = rows.filter(row => !row.hidden).length;
});
