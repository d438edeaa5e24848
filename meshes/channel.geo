// A channel 2 pi x 2 x pi, periodic in x and z, with cells drawn toward the walls at y = -1 and 1.
//   gmsh -3 channel.geo
DefineConstant[nx = 4, ny = 6, nz = 4];

Point(1) = {0, -1, 0};
Point(2) = {0, 1, 0};
Line(1) = {1, 2};
Transfinite Curve{1} = ny + 1 Using Bump 0.25;
inlet[] = Extrude{0, 0, Pi}{Curve{1}; Layers{nz}; Recombine;};
solid[] = Extrude{2*Pi, 0, 0}{Surface{inlet[1]}; Layers{nx}; Recombine;};

Physical Surface("periodic_x_l") = {inlet[1]};
Physical Surface("periodic_x_r") = {solid[0]};
Physical Surface("periodic_z_l") = {solid[2]};
Physical Surface("periodic_z_r") = {solid[4]};
Physical Surface("wall") = {solid[3], solid[5]};
Physical Volume("fluid") = {solid[1]};
