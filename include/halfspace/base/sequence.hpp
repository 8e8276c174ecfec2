// Uniform iteration over Eigen vectors and standard ranges.
#pragma once

#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "halfspace/base/error.hpp"

namespace halfspace::detail {

template <class T>
concept StringLike = std::convertible_to<const T&, std::string_view>;

/// The type that owns a copy of a `T`: string views and C strings become `std::string`.
template <class T>
using OwningType = std::conditional_t<StringLike<T>, std::string, T>;

/// An Eigen matrix, array or expression.
template <class S>
concept EigenExpression = requires(const S& sequence) {
  typename S::Scalar;
  sequence.eval().coeff(sequence.rows(), sequence.cols());
};

template <class S>
concept Iterable = requires(S& range) { std::ranges::begin(range) != std::ranges::end(range); };

/// A reference to `S`, or a mutable copy for a view that is not const-iterable, such as a filter view.
template <class S>
using IterableHandle = std::conditional_t<Iterable<const S>, const S&, S>;
template <class S>
using IteratorOf = decltype(std::ranges::begin(std::declval<IterableHandle<S>&>()));

/// An Eigen vector or a range. A string is excluded, although it is a range of characters.
template <class S>
concept Sequence = EigenExpression<S> ||
                   (!StringLike<S> && (Iterable<const S> || (Iterable<S> && std::copy_constructible<S>)));

template <class S>
struct SequenceElement {
  using type = std::iter_value_t<IteratorOf<S>>;
};
template <EigenExpression S>
struct SequenceElement<S> {
  using type = std::remove_const_t<typename S::Scalar>;
};
template <Sequence S>
using ElementOf = SequenceElement<S>::type;

/// Calls `visit(element)` for each element, in one pass. The reference is valid only during the call.
template <Sequence S, class Visit>
void for_each_element(const S& sequence, const Visit& visit) {
  if constexpr (EigenExpression<S>) {
    require(sequence.rows() <= 1 || sequence.cols() <= 1, "expected a vector, got a {} x {} matrix",
            sequence.rows(), sequence.cols());
    const auto& evaluated = sequence.eval();
    for (Index i = 0; i < evaluated.rows(); ++i) {
      for (Index j = 0; j < evaluated.cols(); ++j) visit(evaluated.coeff(i, j));
    }
  } else {
    IterableHandle<S> range = sequence;
    for (auto&& element : range) visit(element);
  }
}

/// A range that can be iterated only once, such as `std::views::istream`.
template <class S>
concept SinglePassRange = Sequence<S> && !EigenExpression<S> && !std::forward_iterator<IteratorOf<S>>;

/// For a function that reads an argument twice: returns a `std::vector` of the elements of a single-pass
/// range, and a reference to any other argument.
template <class S>
decltype(auto) make_multipass(const S& argument) {
  if constexpr (SinglePassRange<S>) {
    std::vector<OwningType<ElementOf<S>>> elements;
    for_each_element(argument, [&](const ElementOf<S>& element) {
      if constexpr (std::is_pointer_v<ElementOf<S>>)
        require(element != nullptr, "element {} is a null pointer", elements.size());
      elements.emplace_back(element);
    });
    return elements;
  } else {
    return argument;
  }
}

}  // namespace halfspace::detail
