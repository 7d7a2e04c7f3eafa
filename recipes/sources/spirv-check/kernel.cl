kernel void square_and_add_index(global int* values) {
    const int index = get_global_id(0);
    values[index] = values[index] * values[index] + index;
}
