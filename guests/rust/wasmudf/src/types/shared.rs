//! What `Text` and `Binary` have in common.

/// Makes a view borrow, compare, hash and print as the plain type that it dereferences to.
macro_rules! like_plain {
    ($view:ty, $plain:ty) => {
        impl std::borrow::Borrow<$plain> for $view {
            fn borrow(&self) -> &$plain {
                self
            }
        }

        impl AsRef<$plain> for $view {
            fn as_ref(&self) -> &$plain {
                self
            }
        }

        impl<T: AsRef<$plain> + ?Sized> PartialEq<T> for $view {
            fn eq(&self, other: &T) -> bool {
                **self == *other.as_ref()
            }
        }

        impl Eq for $view {}

        impl PartialOrd for $view {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $view {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                (**self).cmp(other)
            }
        }

        impl std::hash::Hash for $view {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::hash::Hash::hash(&**self, state);
            }
        }

        impl std::fmt::Debug for $view {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                std::fmt::Debug::fmt(&**self, f)
            }
        }
    };
}

pub(super) use like_plain;
