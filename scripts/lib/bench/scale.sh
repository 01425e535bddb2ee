# shellcheck shell=bash
# Ten times the cells, and ten times the files.
mkdir few many
cells 12 >few/matrix.json
cells 120 >many/matrix.json
for count in 5000 50000; do
  seq -f "$count/folder%g" 0 $((count / 100 - 1)) | xargs mkdir -p
  # 4 KiB each, 100 to a folder.
  awk -v count="$count" 'BEGIN { for (i = 0; i < count; i++) {
    file = count "/folder" int(i / 100) "/file" i ".c"; printf "%4095d\n", i >file; close(file) } }'
  cells 1 >"$count/matrix.json"
  commit_all "$count"
done

measured() { /usr/bin/time --format %M --append --output "$1.kib" rdmatrix run -f "$1" -j 2; }
few_cells() { measured few; }
many_cells() { measured many; }
few_files() { measured 5000; }
many_files() { measured 50000; }

# memory_row WORK FOLDER
memory_row() {
  local mib=$(($(sort -n "$2.kib" | tail -n 1) / 1024))
  echo "| $1: most memory resident | $mib MiB | | | | under 300 MiB: $( ((mib < 300)) && echo holds || echo '**missed**') |" | tee -a ../rows >&2
}

race 2 0 few_cells
race 0 5 few_cells many_cells
race 1 5 few_files many_files
row '120 cells' many_cells '12 cells' few_cells within 11
row 'one cell with 50,000 files' many_files '5,000 files' few_files within 11
memory_row '120 cells' many
memory_row '50,000 files' 50000
