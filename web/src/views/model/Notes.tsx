export function Notes({ notes, label }: { notes: readonly string[]; label: string }) {
  if (notes.length === 0) return null;
  return (
    <ul class="note model-notes" tabindex={0} aria-label={label}>
      {notes.map((note, position) => (
        <li key={position}>{note}</li>
      ))}
    </ul>
  );
}
