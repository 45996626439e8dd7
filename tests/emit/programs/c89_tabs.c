/* options: --apply "L1 Interchange L2 Jam(8) Tile(1024,256)" -std=c89 */
#include <stddef.h>
typedef float real;

void
column_means(size_t rows, size_t columns, const real *table, real *means)
{
	size_t r, c;
	real sum;

	for (c = 0; c < columns; c++) {
		/* down one column */
		sum = 0;
		for (r = 0; r < rows; r++)
			sum += table[r * columns + c];
		means[c] = sum / rows;
	}
}
