all: $(patsubst %.cu,$(PREFIX)/bin/%,$(wildcard *.cu))

$(PREFIX)/bin/%: %.cu
	mkdir -p $(@D)
	nvcc $< -o $@
