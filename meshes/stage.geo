// A radial blower's impeller and its vaned diffuser, in metres. Each row has its own nodes, and
// one passage unless it is given more; 2 and 3 make equal sectors.
//   gmsh -2 -order 3 stage.geo
//   gmsh -2 -order 3 -setnumber blades 2 -setnumber vanes 3 stage.geo
DefineConstant[blades = 1, vanes = 1, across = 8, along = 10];
Geometry.AutoCoherence = 0;
Point(1) = {0, 0, 0};

// A row of lens-shaped logarithmic spirals. `radii` are of its inlet, the blades' two edges and its
// outlet, and `slope` is the tangent of their angle from the radial direction.
Macro Row
  pitch = 2*Pi/count;
  inflow[] = {}; outflow[] = {}; walls[] = {}; fluid[] = {};
  For k In {0:passages}
    For part In {0:2}
      For side In {0:(part == 1)}
        line[] = {};
        For i In {0:20}
          r = radii[part]*(radii[part + 1]/radii[part])^(i/20);
          angle = k*pitch + slope*Log(r/radii[2]) + (part == 1)*(1 - 2*side)*0.04*pitch*Sin(Pi*i/20);
          tag = base + 200*k + 20*part + i + (side == 1 && i > 0 && i < 20)*100;
          If ((i > 0 || part == 0) && (side == 0 || i < 20))
            Point(tag) = {r*Cos(angle), r*Sin(angle), 0};
          EndIf
          line[] += tag;
        EndFor
        tag = base + 200*k + part + 4*side;
        Spline(tag) = {line[]};
        If (part == 1)
          Transfinite Curve{tag} = along + 1 Using Bump 0.3;
        Else
          Transfinite Curve{tag} = cells[part/2] + 1 Using Progression (part == 0 ? 1/1.4 : 1.4);
        EndIf
      EndFor
    EndFor
  EndFor
  For k In {0:passages - 1}
    at = base + 200*k;
    For part In {0:3}
      Circle(at + 10 + part) = {at + 20*part, 1, at + 200 + 20*part};
      Transfinite Curve{at + 10 + part} = across + 1 Using Bump (part % 3 ? 0.3 : 0.6);
    EndFor
    For part In {0:2}
      Curve Loop(at + part) = {at + part, at + 11 + part, -(at + 200 + (part == 1 ? 5 : part)), -(at + 10 + part)};
      Plane Surface(at + part) = {at + part};
    EndFor
    inflow[] += at + 10; outflow[] += at + 13; walls[] += {at + 1, at + 205}; fluid[] += {at:at + 2};
  EndFor
  Transfinite Surface{fluid[]};
  Recombine Surface{fluid[]};
  first[] = {base, base + 2};
  last[] = {base + 200*passages, base + 200*passages + 2};
  Periodic Curve{last[]} = {first[]} Rotate{{0, 0, 1}, {0, 0, 0}, passages*pitch};
Return

base = 10000; count = 12; passages = blades; slope = -Tan(50*Pi/180);
radii[] = {0.0035, 0.005, 0.01, 0.011}; cells[] = {along/2, 3};
Call Row;
Physical Surface("impeller") = {fluid[]};
Physical Curve("inlet") = {inflow[]};
Physical Curve("blades") = {walls[]};
Physical Curve("impeller-exit") = {outflow[]};
Physical Curve("periodic_impeller_l") = {first[]};
Physical Curve("periodic_impeller_r") = {last[]};

base = 20000; count = 18; passages = vanes; slope = Tan(62*Pi/180);
radii[] = {0.011, 0.012, 0.0145, 0.0185}; cells[] = {3, along/2};
Call Row;
Physical Surface("diffuser") = {fluid[]};
Physical Curve("diffuser-entry") = {inflow[]};
Physical Curve("vanes") = {walls[]};
Physical Curve("outlet") = {outflow[]};
Physical Curve("periodic_diffuser_l") = {first[]};
Physical Curve("periodic_diffuser_r") = {last[]};
