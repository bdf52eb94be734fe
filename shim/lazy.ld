/* Moves the Go runtime's constructor out of .init_array, so that goside.c can run it when it chooses. */
SECTIONS { .go_init : { HIDDEN(go_init_slot = .); KEEP(*go.o(.init_array)) } } INSERT BEFORE .init_array;
