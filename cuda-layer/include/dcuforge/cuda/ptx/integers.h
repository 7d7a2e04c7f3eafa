// PTX's integer and bit instructions, where one C++ operator does not say the same.
#pragma once
#include <dcuforge/cuda/integers.h>
#include <dcuforge/cuda/lanes.h>

namespace dcuforge::ptx {

using namespace layer;

template <class Integer>
constexpr unsigned width_of = 8 * sizeof(Integer);

template <class Integer>
using Twice = std::conditional_t<
    sizeof(Integer) == 8,
    std::conditional_t<std::is_signed<Integer>::value, __int128, unsigned __int128>,
    std::conditional_t<std::is_signed<Integer>::value, long long, unsigned long long>>;

template <class Integer>
DCUFORGE_DEVICE Twice<Integer> whole_product(Integer left, Integer right) {
  return Twice<Integer>(left) * right;
}

template <class Integer>
DCUFORGE_DEVICE Word<sizeof(Integer)> high_product(Integer left, Integer right) {
  return whole_product(left, right) >> width_of<Integer>;
}

template <class Integer>
DCUFORGE_DEVICE long long product_of_24(Integer left, Integer right) {
  return static_cast<long long>(part_of<Integer, 24>(left, 0)) * part_of<Integer, 24>(right, 0);
}

// Division by zero gives all ones, as on the card.
// C++ leaves that undefined, and the least integer by -1 too.
template <class Integer>
DCUFORGE_DEVICE Integer divided(Integer dividend, Integer divisor) {
  if (divisor == 0) return Integer(-1);
  return std::is_signed<Integer>::value && divisor == Integer(-1) ? Integer(0ull - dividend)
                                                                  : dividend / divisor;
}

template <class Integer>
DCUFORGE_DEVICE Integer remainder_of(Integer dividend, Integer divisor) {
  return divisor == 0 ? Integer(-1)
                      : Integer(0ull + dividend - 1ull * divided(dividend, divisor) * divisor);
}

// A count past the width shifts everything out.
template <class Integer>
DCUFORGE_DEVICE Integer shifted_left(Integer value, unsigned count) {
  return count < width_of<Integer> ? Integer(static_cast<unsigned long long>(value) << count) : 0;
}

template <class Integer>
DCUFORGE_DEVICE Integer shifted_right(Integer value, unsigned count) {
  return count < width_of<Integer> ? value >> count : value < 0 ? -1 : 0;
}

DCUFORGE_DEVICE unsigned long long joined(unsigned low, unsigned high) {
  return static_cast<unsigned long long>(high) << 32 | low;
}
DCUFORGE_DEVICE unsigned limited(unsigned count, bool clamps) {
  return !clamps ? count & 31 : count < 32 ? count : 32;
}

template <class Integer>
DCUFORGE_DEVICE Word<sizeof(Integer)> low_bits(unsigned count) {
  return ~shifted_left<Word<sizeof(Integer)>>(-1, count);
}

// PTX wants a field's start and length below 256.
// Past that, the card takes their low byte for a word alone.
template <class Integer>
DCUFORGE_DEVICE unsigned for_field(unsigned number) {
  return sizeof(Integer) == 4 ? number & 255 : number;
}

template <class Integer>
DCUFORGE_DEVICE Integer bit_field(Integer value, unsigned start, unsigned length) {
  start = for_field<Integer>(start), length = for_field<Integer>(length);
  const Integer field = shifted_right(value, start);
  if (length >= width_of<Integer>) return field;
  return length == 0
             ? 0
             : shifted_left(field, width_of<Integer> - length) >> (width_of<Integer> - length);
}

template <class Bits>
DCUFORGE_DEVICE Bits with_bit_field(Bits field, Bits into, unsigned start, unsigned length) {
  start = for_field<Bits>(start), length = for_field<Bits>(length);
  const Bits mask = shifted_left(low_bits<Bits>(length), start);
  return (into & ~mask) | (shifted_left(field, start) & mask);
}

// The highest bit that differs from the sign, or the shift that would bring it to the top.
// All ones if there is none.
template <class Integer>
DCUFORGE_DEVICE unsigned highest_bit(Integer value, bool as_shift) {
  const Word<sizeof(Integer)> bits = value < 0 ? ~value : value;
  if (bits == 0) return ~0u;
  const unsigned place = 63 - __builtin_clzll(bits);
  return as_shift ? width_of<Integer> - 1 - place : place;
}

// Bit i of the table is the result for the inputs that spell i in binary.
DCUFORGE_DEVICE unsigned by_truth_table(unsigned first, unsigned second, unsigned third,
                                        unsigned table) {
  const auto entry = [=](int index) { return table >> index & 1 ? ~0u : 0u; };
  const auto choose = [](unsigned by, unsigned if_set, unsigned if_clear) {
    return (by & if_set) | (~by & if_clear);
  };
  const auto by_last_two = [=](int index) {
    return choose(second, choose(third, entry(index + 3), entry(index + 2)),
                  choose(third, entry(index + 1), entry(index)));
  };
  return choose(first, by_last_two(4), by_last_two(0));
}

// A selector with its top bit set takes the byte's sign in place of the byte.
DCUFORGE_DEVICE unsigned permuted(unsigned low, unsigned high, unsigned selectors) {
  const unsigned bytes = __byte_perm(low, high, selectors), signs = (bytes >> 7 & 0x01010101) * 255;
  const unsigned wants_sign = __byte_perm(0xff00, 0, selectors >> 3 & 0x1111);
  return (bytes & ~wants_sign) | (signs & wants_sign);
}

// `table` has the selectors for each of the four choices.
DCUFORGE_DEVICE unsigned permuted_by(unsigned long long table, unsigned low, unsigned high,
                                     unsigned choice) {
  return __byte_perm(low, high, table >> 16 * (choice & 3));
}

// Subtraction adds the complement. So the flag is set where there is no borrow, as on the card.
template <class Bits>
DCUFORGE_DEVICE Bits with_carry(Bits left, Bits right, bool carry_in, bool& carry_out) {
  const Bits partial = left + right, total = partial + carry_in;
  carry_out = partial < left || total < partial;
  return total;
}

template <class Bits>
DCUFORGE_DEVICE Bits with_carry(Bits left, Bits right, bool carry_in) {
  return left + right + carry_in;
}

// For a flag that one statement sets and another reads. Those may be in different functions.
DCUFORGE_DEVICE bool& lasting_carry() {
  __shared__ bool flags[1024];
  return flags[rank_in_block()];
}

// The video instructions work on parts of words. An average's tie goes away from zero.
DCUFORGE_DEVICE long long lesser_part(long long left, long long right) {
  return left < right ? left : right;
}
DCUFORGE_DEVICE long long greater_part(long long left, long long right) {
  return left > right ? left : right;
}
DCUFORGE_DEVICE long long part_distance(long long left, long long right) {
  return left > right ? left - right : right - left;
}
DCUFORGE_DEVICE long long part_average(long long left, long long right) {
  return (left + right + (left + right >= 0)) >> 1;
}

// Two saturated integers of `Bits` bits, below what `rest` has.
template <int Bits, bool IsSigned>
DCUFORGE_DEVICE unsigned packed(int high, int low, unsigned rest = 0) {
  constexpr int least = IsSigned ? -(1 << (Bits - 1)) : 0, most = least + (1 << Bits) - 1;
  const auto fitted = [](int value) {
    return unsigned(value < least ? least : value > most ? most : value) & ((1u << Bits) - 1);
  };
  return shifted_left(rest, 2 * Bits) | fitted(high) << Bits | fitted(low);
}

}  // namespace dcuforge::ptx
