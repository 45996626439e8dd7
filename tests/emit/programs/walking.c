/* options: --apply "L1 Unroll(4) Tile(2048)" */
int brighten(unsigned char *pixel, int count, int gain) {
  int done = 0;
  while (done < count) {
    int value = *pixel * gain / 100;
    *pixel++ = (unsigned char)(value > 255 ? 255 : value);
    done++;
  }
  return done;
}
