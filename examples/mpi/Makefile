# Builds the simulation against an installed Weft and MPI.
MPICC ?= mpicc
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g -Wall -Wextra

heat: heat.c
	$(MPICC) -std=c11 $(CPPFLAGS) $(CFLAGS) $< -o $@ $(LDFLAGS) \
		$(shell $(PKG_CONFIG) --cflags --libs weft)

clean:
	rm -f heat

.PHONY: clean
