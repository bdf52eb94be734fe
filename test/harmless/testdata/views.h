#include <stdio.h>
#include <string.h>

/* A view that has been closed is no longer the journal's. */
static int journal_mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[8192];
    int count = 0;
    while (fgets(line, sizeof line, maps)) count += strstr(line, "/journal") != NULL;
    fclose(maps);
    return count;
}
